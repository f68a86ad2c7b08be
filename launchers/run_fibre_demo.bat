@echo off
"%~dp0launch.bat" v4-demo 900 fibre_demo_output
