// Package words has the small pieces of English that messages and results share.
package words
