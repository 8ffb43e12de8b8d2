package files

import (
	"fmt"
	"os"
	"path/filepath"
)

// DataDir returns the folder for what `uintlab install` sets up: $UINTLAB_HOME,
// else uintlab in $XDG_DATA_HOME, else ~/.local/share/uintlab.
func DataDir() (string, error) {
	return ownFolder("UINTLAB_HOME", "XDG_DATA_HOME", filepath.Join(".local", "share"))
}

// CacheDir returns the folder for files that can be fetched again: $UINTLAB_CACHE,
// else uintlab in $XDG_CACHE_HOME, else ~/.cache/uintlab.
func CacheDir() (string, error) {
	return ownFolder("UINTLAB_CACHE", "XDG_CACHE_HOME", ".cache")
}

// EnvBin returns the folder that holds the programs of the private Python
// environment, which is the folder env in [DataDir].
func EnvBin() (string, error) {
	data, err := DataDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(data, "env", "bin"), nil
}

// ownFolder only names a folder, and does not create it.
func ownFolder(own, xdg, underHome string) (string, error) {
	if dir := os.Getenv(own); dir != "" {
		return filepath.Abs(dir)
	}
	// The XDG specification says to ignore a relative path.
	if dir := os.Getenv(xdg); filepath.IsAbs(dir) {
		return filepath.Join(dir, "uintlab"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no home folder (%w): set %s to a folder for uintlab's files", err, own)
	}
	return filepath.Join(user, underHome, "uintlab"), nil
}
