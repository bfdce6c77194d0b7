"""The figure framework: pure functions from a figure's settings and state to panels."""
