"""The `milligan` program's parts that need no screen: settings, servers, words and reports."""
