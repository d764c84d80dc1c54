"""The theme of a new workbook. We use none of its colours, but Excel offers them, and some checkers demand one."""

_COLOURS = {
    **{"dk1": "000000", "lt1": "FFFFFF", "dk2": "1F3A5F", "lt2": "E4EAF2"},
    **{f"accent{k}": rgb for k, rgb in enumerate(["0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9"], 1)},
    **{"hlink": "0072B2", "folHlink": "666666"},
}
_SCHEME = "".join(f'<{role}><srgbClr val="{rgb}"/></{role}>' for role, rgb in _COLOURS.items())
_FONT = '<latin typeface="Calibri"/><ea typeface=""/><cs typeface=""/>'
_FILL = '<solidFill><schemeClr val="phClr"/></solidFill>'
_LINE = f'<ln w="9525">{_FILL}</ln>'
_EFFECT = "<effectStyle><effectLst/></effectStyle>"

THEME = (
    '<theme xmlns="http://schemas.openxmlformats.org/drawingml/2006/main" name="Plain"><themeElements>'
    f'<clrScheme name="Plain">{_SCHEME}</clrScheme>'
    f'<fontScheme name="Plain"><majorFont>{_FONT}</majorFont><minorFont>{_FONT}</minorFont></fontScheme>'
    f'<fmtScheme name="Plain"><fillStyleLst>{_FILL * 3}</fillStyleLst><lnStyleLst>{_LINE * 3}</lnStyleLst>'
    f"<effectStyleLst>{_EFFECT * 3}</effectStyleLst><bgFillStyleLst>{_FILL * 3}</bgFillStyleLst></fmtScheme>"
    "</themeElements></theme>"
)
