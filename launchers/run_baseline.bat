@echo off
"%~dp0launch.bat" dev-reference 600 run_output
