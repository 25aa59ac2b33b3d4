"""One module for each topic. The module's docstring is the topic's message."""
