package images

// Program is what an image runs when it is left to itself, as a service is.
type Program struct {
	Entrypoint, Command []string
	// User is "name" or "name:group", by names or numbers. Empty means root.
	User, Dir string
	// Volumes and Ports are sorted. The ports are those of TCP.
	Volumes []string
	Ports   []int
}
