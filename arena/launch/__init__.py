"""Starting, confining and stopping bots' processes."""
