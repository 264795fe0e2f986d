"""One module a command. Heavy imports wait inside the function, so that --help is quick."""
