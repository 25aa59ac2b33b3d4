"""Topics that use only our public names, each in one file with its script, for users to copy and change."""
