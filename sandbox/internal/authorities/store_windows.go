package authorities

import (
	"bytes"
	"unsafe"

	"golang.org/x/sys/windows"
)

// rootStore returns the user's trusted roots, which take in the machine's and the domain's.
func rootStore() (found [][]byte) {
	store, err := windows.CertOpenSystemStore(0, windows.StringToUTF16Ptr("ROOT"))
	if err != nil {
		return nil
	}
	defer windows.CertCloseStore(store, 0) //nolint:errcheck // It was only read.
	var entry *windows.CertContext
	for {
		// Each call frees the entry before it, and the list ends with an error.
		if entry, err = windows.CertEnumCertificatesInStore(store, entry); err != nil {
			return found
		}
		found = append(found, bytes.Clone(unsafe.Slice(entry.EncodedCert, entry.Length)))
	}
}
