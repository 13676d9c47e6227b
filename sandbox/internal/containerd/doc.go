// Package containerd is the back end for containerd. It keeps to calls that
// version 1.6 has, and mounts nothing itself, so it needs no more than the socket.
package containerd
