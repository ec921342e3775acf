"""The read-only web page. It shows what the server derives from the logs, and knows no rules."""
