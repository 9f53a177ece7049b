#!/bin/sh
# Write one ansible command on each line.
