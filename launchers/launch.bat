@echo off
rem Usage: launch.bat SCENARIO WALLCLOCK_SECONDS OUTPUT_FOLDER. Runs the agent and opens its replay.
setlocal
pushd "%~dp0.." || exit /b 1

set "PYTHON=py -3"
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 9))" >nul 2>&1 && goto run
set "PYTHON=python"
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 9))" >nul 2>&1 && goto run
echo Python 3.9 or newer was not found. Install it from https://www.python.org/downloads/ and try again.
set "STATUS=1"
goto end

:run
set "REPLAY=%CD%\%~3\decision_replay.html"
if exist "%REPLAY%" del "%REPLAY%"
%PYTHON% local_runner.py --scenario "%~1" --wallclock %~2 --out "%~3"
set "STATUS=%ERRORLEVEL%"
if exist "%REPLAY%" start "" "%REPLAY%"
echo Report: "%CD%\%~3\score_report.json"
echo Exit status: %STATUS%

:end
popd
pause
exit /b %STATUS%
