#!/bin/sh
set -eu
move='s/SMTP_HOST/MAIL_HOST/; s/old\.internal/relay.internal/'
sed -i "$move" settings.py .env.example

# Partial work stops here.
sed -i "$move" .env
