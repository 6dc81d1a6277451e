"""Every option, declared once for the command line, the Python call and the TOML file. Standard library only."""
