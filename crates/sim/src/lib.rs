//! All between proxies: DNS, port capture, apps and the virtual clock. Generates and matches no xDS.
