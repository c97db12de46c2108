import signal

# A shell that starts the tests in the background ignores Ctrl-C, which some of them send.
signal.signal(signal.SIGINT, signal.default_int_handler)
