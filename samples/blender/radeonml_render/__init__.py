"""A Blender add-on that renders with Cycles, and has RadeonML denoise the frames."""

from collections.abc import Generator
from typing import Any

import bpy

from . import job, program

# Blender reads this before version 4.2, and blender_manifest.toml since.
bl_info = {
    "name": "RadeonML Denoiser",
    "description": "Denoises Cycles renders and animations, on any GPU or on the processor",
    "location": "Render > Render with RadeonML",
    "blender": (3, 4, 0),
    "category": "Render",
}

Bool = bpy.props.BoolProperty


class Render(bpy.types.Operator):  # type: ignore[misc]
    """Render with Cycles, denoise with RadeonML, and then composite"""

    bl_idname = "render.radeonml"
    bl_label = "Render with RadeonML"

    # Blender reads properties from annotations, which are then no types.
    animation: Bool(name="Animation", options={"HIDDEN"})  # type: ignore[valid-type]
    write_still: Bool(name="Save to the Output Path")  # type: ignore[valid-type]
    reuse: Bool(name="Reuse Frames That Are Rendered")  # type: ignore[valid-type]
    denoise: Bool(name="Denoise", default=True)  # type: ignore[valid-type]
    temporal: Bool(name="Remove Flicker", default=True)  # type: ignore[valid-type]
    upscale: Bool(name="Double the Size")  # type: ignore[valid-type]
    device: bpy.props.StringProperty(name="Device", default="auto")  # type: ignore[valid-type]

    _steps: Generator[str, None, list[str]]
    _timer: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The scene needs Cycles as its render engine, and a camera")
        return context.scene.render.engine == "CYCLES" and context.scene.camera is not None

    def draw(self, _context: Any) -> None:
        own = ("temporal", "reuse") if self.animation else ("write_still",)
        for name in ("denoise", *own, "upscale", "device"):
            self.layout.prop(self, name)

    def invoke(self, context: Any, _event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Any) -> set[str]:
        choices = job.Choices(**{name: getattr(self, name) for name in job.Choices._fields})
        self._steps = job.steps(context.scene, choices)
        if not self.options.is_invoke:
            while "RUNNING_MODAL" in (state := self._step(None)):
                pass
            return state
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        """It keeps all other events from the scene, which must not change between frames."""
        state = {"CANCELLED"}
        try:
            if event.type != "ESC":
                state = (
                    self._step(context.workspace) if event.type == "TIMER" else {"RUNNING_MODAL"}
                )
        finally:
            if "RUNNING_MODAL" not in state:
                self.cancel(context)
        return state

    def cancel(self, context: Any) -> None:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)

    def _step(self, workspace: Any) -> set[str]:
        try:
            doing = next(self._steps)
        except StopIteration as end:
            for note in end.value:
                self.report({"INFO"}, note)
            return {"FINISHED"}
        except (program.Error, OSError, RuntimeError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if workspace is not None:
            workspace.status_text_set(f"RadeonML: {doing}. Press Esc to stop")
        return {"RUNNING_MODAL"}


def draw_menu_items(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    for text, animation in (("Render", False), ("Render Animation", True)):
        menu.layout.operator(Render.bl_idname, text=f"{text} with RadeonML").animation = animation


def register() -> None:
    bpy.utils.register_class(Render)
    bpy.types.TOPBAR_MT_render.append(draw_menu_items)


def unregister() -> None:
    bpy.types.TOPBAR_MT_render.remove(draw_menu_items)
    bpy.utils.unregister_class(Render)
