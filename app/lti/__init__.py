"""LTI 1.3: launches from a learning management system (LMS), deep linking and grade passback."""
