from timepoint_api.tools import AnyTool

TOOLS: tuple[AnyTool, ...] = ()
