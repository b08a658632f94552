"""Any webcam or video, through the BlazePose model.

Images pass from `capture` through `tracking` and `blazepose` in the `worker` subprocess, and bodies return through
`supervisor` to `sensor`. `video_format` runs the same tracking on a file. `model_store` holds the pose models.
"""
