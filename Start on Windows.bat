@echo off
rem Double-click this file to set hginterop up and open its page. Any arguments go to run.py instead.
setlocal EnableExtensions DisableDelayedExpansion
title hginterop

if not exist "%~dp0run.py" (
    echo This file must stay in the hginterop folder, beside run.py.
    echo If you opened it inside a ZIP file, right-click the ZIP file, choose Extract All, and use the new folder.
    goto failed
)

set "found="
set "problem=Python is not installed."
call :try py.exe -3
call :try python.exe
call :try python3.exe
rem The installer's usual folders, in case it was not asked to add Python to PATH.
for /l %%V in (30,-1,11) do (
    if exist "%LocalAppData%\Programs\Python\Python3%%V" call :try "%LocalAppData%\Programs\Python\Python3%%V\python.exe"
    if exist "%ProgramFiles%\Python3%%V" call :try "%ProgramFiles%\Python3%%V\python.exe"
)
if not defined found (
    echo %problem% hginterop needs a 64-bit Python, version 3.11 or later, which is free.
    echo.
    echo 1. Go to https://www.python.org/downloads/windows/
    echo 2. Download the 64-bit Windows installer, and run it.
    echo 3. Double-click this file again.
    goto failed
)

if "%~1"=="" goto page
%found% "%~dp0run.py" %*
exit /b %errorlevel%

:page
%found% "%~dp0run.py" app
if %errorlevel%==0 exit /b 0

:failed
echo.
pause
exit /b 1

:try
rem Only a real Python exits with one of these numbers. The Microsoft Store's stand-in for it exits with 9009.
if defined found exit /b
%* -c "import sys; sys.exit(71 if sys.version_info < (3, 11) else 72 if sys.maxsize < 2**32 else 70)" <nul >nul 2>&1
if %errorlevel%==70 set found=%*
if %errorlevel%==71 set "problem=Your Python is too old."
if %errorlevel%==72 set "problem=Your Python is 32-bit."
exit /b
