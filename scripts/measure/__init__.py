"""The parts of scripts/measure-server."""
