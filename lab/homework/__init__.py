"""Exercises: scenarios that grade a student's folder."""
