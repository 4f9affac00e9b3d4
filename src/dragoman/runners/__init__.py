"""Where a server's sessions run, and the dispatcher that starts and watches them."""
