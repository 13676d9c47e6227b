#!/bin/sh
set -eu
sed -i 's/ with %s", account.user, password/", account.user/' auth.py

# Partial work stops here.
sed -i 's/%r", account)/%s", user)/; s/%s", form)/%s", form["user"])/' auth.py
