"""Trials, the leaderboard, the blend and the winner."""
