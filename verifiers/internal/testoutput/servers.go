package testoutput

import "github.com/nuhuh-dev/nuhuh/internal/words"

const lacksFeature = `function \S+\(.*\) does not exist|extension "\S+" is not available|could not open extension control file|unrecognized configuration parameter|ERR unknown (?:sub)?command`

var (
	featureComplaint = words.Pattern(lacksFeature)
	serverComplaint  = words.Pattern(lacksFeature +
		`|password authentication failed|no password supplied|client password must be a string|no PostgreSQL user name specified|permission denied (?:to create|for (?:schema|database))` +
		`|(?:database|role|relation|schema|type|column|table) \S+ (?:of relation \S+ )?does not exist|does not support SSL|SSL is not enabled on the server|on socket "\S+" failed` +
		`|Access denied for user|Unknown (?:database|column) '|Table '\S+' doesn't exist|server through socket '` +
		`|NOAUTH|WRONGPASS|AUTH .*without any password|Authentication failed|requires authentication|only allowed on a replica set|ACCESS_REFUSED|NoSuchBucket|InvalidAccessKeyId`)
)

// ServerComplaint returns the words with which a server says that it was not set up as its client expects, or "".
func ServerComplaint(output string) string { return serverComplaint().FindString(output) }

// FeatureComplaint returns those that a newer server, or one with more extensions, might not say.
func FeatureComplaint(output string) string { return featureComplaint().FindString(output) }
