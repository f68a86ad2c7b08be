@echo off
"%~dp0launch.bat" demo-week 900 demo_week_output
