//! The front door: the scenario format, and a Lab that runs it. Does no I/O.
