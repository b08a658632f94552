/* A fake of the Kinect runtime's Kinect20.dll.

It serves the state that fake_kinect.py writes to the file named by FAKE_KINECT_FILE. Every process maps that file, as
every client of the real DLL shares one Kinect service. Like the real DLL, it buffers only the latest frame, and gives
a reader no further frame until the previous one is released. Vtable indices match the SDK's interfaces; all other
methods return E_NOTIMPL. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { BODY_COUNT = 6, JOINT_COUNT = 25, METHOD_COUNT = 21, BGRA = 3, COLOR_DELAY_TICKS = 62500 };
enum { COLOR_WIDTH = 1920, COLOR_HEIGHT = 1080, DEPTH_WIDTH = 512, DEPTH_HEIGHT = 424 };
enum { BODY, COLOR, DEPTH, STREAM_COUNT };
enum { OPEN = 1, IS_AVAILABLE, ACQUIRE, REFRESH, GET_JOINTS, RELATIVE_TIME }; /* Targets of fault injection. */
enum { FAIL, HANG, CRASH };

typedef struct { int32_t type; float position[3]; int32_t state; } Joint;
typedef struct { uint64_t id; DWORD clipped_edges; Joint joints[JOINT_COUNT]; } Body; /* Untracked if id is 0. */
typedef struct { int64_t ticks; float floor[4]; Body bodies[BODY_COUNT]; } Frame;

typedef struct {
    Frame frame;
    volatile LONG is_connected, published_frame, consumed_frames[STREAM_COUNT];
    volatile LONG faulty_call, fault, remaining_fault_count;
    volatile LONG open_sensor_count, reader_counts[STREAM_COUNT], live_body_count, over_release_count;
} SharedState;

typedef struct Object {
    void **methods;
    LONG reference_count;
    int stream, holds_frame, frame_number;
    struct Object *reader;
    Body body;
} Object;

static SharedState *shared;
static void *sensor_methods[METHOD_COUNT], *source_methods[STREAM_COUNT][METHOD_COUNT], *reader_methods[METHOD_COUNT];
static void *frame_methods[STREAM_COUNT][METHOD_COUNT], *body_methods[METHOD_COUNT];

static BOOL inject_fault(int call) {
    if (shared->faulty_call != call || shared->remaining_fault_count == 0) return FALSE;
    InterlockedDecrement(&shared->remaining_fault_count);
    if (shared->fault == HANG) Sleep(INFINITE);
    if (shared->fault == CRASH) TerminateProcess(GetCurrentProcess(), EXCEPTION_ACCESS_VIOLATION);
    return TRUE;
}

static HRESULT create_object(void **methods, int stream, Object **out) {
    *out = calloc(1, sizeof **out);
    **out = (Object){.methods = methods, .reference_count = 1, .stream = stream};
    return S_OK;
}

/* IUnknown. Objects are never freed, so that an excess release is counted instead of corrupting the heap. */

static ULONG add_reference(Object *self) { return InterlockedIncrement(&self->reference_count); }

static ULONG release_reference(Object *self) {
    LONG remaining = InterlockedDecrement(&self->reference_count);
    if (remaining < 0) InterlockedIncrement(&shared->over_release_count);
    if (remaining != 0) return remaining;
    if (self->methods == body_methods) InterlockedDecrement(&shared->live_body_count);
    if (self->methods == reader_methods) InterlockedDecrement(&shared->reader_counts[self->stream]);
    if (self->reader) {
        self->reader->holds_frame = FALSE;
        shared->consumed_frames[self->stream] = self->frame_number;
    }
    return 0;
}

static HRESULT not_implemented(void) { return E_NOTIMPL; }

/* IKinectSensor, frame sources and frame readers */

static HRESULT open_sensor(Object *self) {
    if (inject_fault(OPEN)) return E_FAIL;
    InterlockedIncrement(&shared->open_sensor_count);
    return S_OK;
}

static HRESULT close_sensor(Object *self) {
    InterlockedDecrement(&shared->open_sensor_count);
    return S_OK;
}

static HRESULT is_available(Object *self, BOOLEAN *out) {
    *out = shared->is_connected;
    return inject_fault(IS_AVAILABLE) ? E_FAIL : S_OK;
}

static HRESULT get_body_source(Object *self, Object **out) { return create_object(source_methods[BODY], BODY, out); }
static HRESULT get_color_source(Object *self, Object **out) { return create_object(source_methods[COLOR], COLOR, out); }
static HRESULT get_depth_source(Object *self, Object **out) { return create_object(source_methods[DEPTH], DEPTH, out); }

static HRESULT open_reader(Object *self, Object **out) {
    shared->consumed_frames[self->stream] = shared->published_frame;
    InterlockedIncrement(&shared->reader_counts[self->stream]);
    return create_object(reader_methods, self->stream, out);
}

static HRESULT acquire_latest_frame(Object *self, Object **out) {
    *out = NULL;
    if (inject_fault(ACQUIRE)) return E_FAIL;
    if (!shared->is_connected || self->holds_frame) return E_PENDING;
    if (shared->consumed_frames[self->stream] == shared->published_frame) return E_PENDING;
    create_object(frame_methods[self->stream], self->stream, out);
    (*out)->reader = self;
    (*out)->frame_number = shared->published_frame;
    self->holds_frame = TRUE;
    return S_OK;
}

/* IBodyFrame, IColorFrame and IDepthFrame. Each pixel encodes its position and frame number. */

static HRESULT get_relative_time(Object *self, int64_t *out) {
    *out = shared->frame.ticks + (self->stream == COLOR ? COLOR_DELAY_TICKS : 0);
    return inject_fault(RELATIVE_TIME) ? E_FAIL : S_OK;
}

static HRESULT get_floor_clip_plane(Object *self, float *out) {
    memcpy(out, shared->frame.floor, sizeof shared->frame.floor);
    return S_OK;
}

static HRESULT get_and_refresh_body_data(Object *self, UINT capacity, Object **bodies) {
    if (capacity != BODY_COUNT) return E_INVALIDARG;
    if (inject_fault(REFRESH)) return E_FAIL;
    for (int index = 0; index < BODY_COUNT; index++) {
        if (!bodies[index]) {
            create_object(body_methods, BODY, &bodies[index]);
            InterlockedIncrement(&shared->live_body_count);
        }
        bodies[index]->body = shared->frame.bodies[index];
    }
    return S_OK;
}

static HRESULT copy_color(Object *self, UINT capacity, BYTE (*pixels)[COLOR_WIDTH][4], int format) {
    if (capacity != COLOR_HEIGHT * sizeof *pixels || format != BGRA) return E_INVALIDARG;
    for (int row = 0; row < COLOR_HEIGHT; row++)
        for (int column = 0; column < COLOR_WIDTH; column++)
            memcpy(pixels[row][column], (BYTE[]){column / 8, row / 8, self->frame_number, 255}, 4);
    return S_OK;
}

static HRESULT copy_depth(Object *self, UINT capacity, UINT16 (*pixels)[DEPTH_WIDTH]) {
    if (capacity != DEPTH_HEIGHT * DEPTH_WIDTH) return E_INVALIDARG;
    for (int row = 0; row < DEPTH_HEIGHT; row++)
        for (int column = 0; column < DEPTH_WIDTH; column++)
            pixels[row][column] = self->frame_number + 2 * row + column;
    return S_OK;
}

/* IBody */

static HRESULT get_joints(Object *self, UINT capacity, Joint *joints) {
    if (capacity != JOINT_COUNT) return E_INVALIDARG;
    memcpy(joints, self->body.joints, sizeof self->body.joints);
    return inject_fault(GET_JOINTS) ? E_FAIL : S_OK;
}

static HRESULT get_clipped_edges(Object *self, DWORD *out) {
    *out = self->body.clipped_edges;
    return S_OK;
}

static HRESULT get_tracking_id(Object *self, uint64_t *out) {
    *out = self->body.id;
    return S_OK;
}

static HRESULT is_tracked(Object *self, BOOLEAN *out) {
    *out = self->body.id != 0;
    return S_OK;
}

static void *sensor_methods[METHOD_COUNT] = {
    [6] = open_sensor, close_sensor, [9] = is_available, get_color_source, get_depth_source, get_body_source,
};
static void *source_methods[STREAM_COUNT][METHOD_COUNT] = {
    [BODY][8] = open_reader, [COLOR][7] = open_reader, [DEPTH][7] = open_reader,
};
static void *reader_methods[METHOD_COUNT] = {[6] = acquire_latest_frame};
static void *frame_methods[STREAM_COUNT][METHOD_COUNT] = {
    [BODY] = {[3] = get_and_refresh_body_data, get_floor_clip_plane, get_relative_time},
    [COLOR] = {[7] = copy_color, [10] = get_relative_time},
    [DEPTH] = {[3] = copy_depth, [6] = get_relative_time},
};
static void *body_methods[METHOD_COUNT] = {[3] = get_joints, [13] = get_clipped_edges, get_tracking_id, is_tracked};

static void fill_vtable(void **methods) {
    methods[1] = add_reference;
    methods[2] = release_reference;
    for (int index = 0; index < METHOD_COUNT; index++)
        if (!methods[index]) methods[index] = not_implemented;
}

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) {
    HANDLE file = CreateFileW(_wgetenv(L"FAKE_KINECT_FILE"), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return HRESULT_FROM_WIN32(GetLastError());
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    shared = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, sizeof *shared);
    if (!shared) return HRESULT_FROM_WIN32(GetLastError());
    fill_vtable(sensor_methods), fill_vtable(reader_methods), fill_vtable(body_methods);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        fill_vtable(source_methods[stream]), fill_vtable(frame_methods[stream]);
    return create_object(sensor_methods, BODY, out);
}
