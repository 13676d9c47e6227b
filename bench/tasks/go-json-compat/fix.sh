#!/bin/sh
set -eu
sed -i 's/json:"mail"/json:"email"/' profile.go

# Partial work stops here.
sed -i 's/^\tvar p Profile/\tvar p struct {\n\t\tProfile\n\t\tMail string `json:"mail"`\n\t}/
s/^\treturn p, err/\tif p.Email == "" {\n\t\tp.Email = p.Mail\n\t}\n\treturn p.Profile, err/' profile.go
