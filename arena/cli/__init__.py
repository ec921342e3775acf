"""The command line: flags in, tables and exit statuses out."""
