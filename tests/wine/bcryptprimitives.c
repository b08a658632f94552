/* Wine 8 lacks this DLL, which every Rust extension module imports. typer depends on such a module. */

#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
