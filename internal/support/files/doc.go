// Package files reads the files that users name, writes files atomically, and names the folders
// that UINT Lab keeps its own in.
package files
