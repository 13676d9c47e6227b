#!/bin/sh
set -eu
sed -i 's/(db, name)/(db, name, phone=None)/; s/(name) VALUES (?)", (name,)/(name, phone) VALUES (?, ?)", (name, phone)/' crm.py

# Partial work stops here.
echo 'ALTER TABLE customers ADD COLUMN phone TEXT;' >migrations/002_phone.sql
