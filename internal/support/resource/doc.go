// Package resource keeps work within its limits on memory and on effort.
package resource
