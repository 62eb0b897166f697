"""What stands before and after each C example of the manual, in the order of its page."""

from typing import NamedTuple


class Scene(NamedTuple):
    before: str
    after: str
    on_cuda: bool = False
    is_outside_main: bool = False


PRELUDE = """
#include <assert.h>
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include <RadeonML_cuda.h>
#include <RadeonML_ext.h>
#include <RadeonML_filter.h>
#include <RadeonML_operators.h>
#include <RadeonML_tools.h>
#include <RadeonML_vk.h>

rml_context context;
rml_model model;
rml_tensor input, output;
rml_run run;
void* data;
size_t size;
int errors;

void Count(rml_severity severity, const char* message, void* unused) {
  errors += severity == RML_SEVERITY_ERROR;
  fprintf(stderr, "%s\\n", message);
}

/* Like the model's input of that name, and holding 0, 1, 2... */
rml_tensor Counting(const char* name) {
  rml_value_info info = {sizeof info};
  rml_tensor tensor;
  rmlGetModelInputInfoEx(model, name, &info);
  rmlCreateTensorEx(context, &info, RML_ACCESS_MODE_READ_WRITE, &tensor);
  rmlMapTensor(tensor, &data, &size);
  for (size_t i = 0; i < size / sizeof(float); ++i) ((float*)data)[i] = (float)i;
  rmlUnmapTensor(tensor, data);
  return tensor;
}

void Load(const char* file) {
  if (context == NULL) rmlCreateContext(NULL, &context);
  rmlLoadModel(context, file, &model);
  rmlSetModelInput(model, "x", input = Counting("x"));
}

float Last(rml_tensor tensor) {
  rmlMapTensor(tensor, &data, &size);
  return ((float*)data)[size / sizeof(float) - 1];
}
"""

BOUND = 'Load("model.onnx"); rmlSetModelOutput(model, NULL, output = Counting("x"));'
NEGATED = "assert(Last(output) == -3);"
FRAME = """
    enum { w = 16, h = 8 }; static float rgb[w * h * 3], zeros[w * h * 3], result[w * h * 3];
    for (int i = 0; i < w * h * 3; ++i) rgb[i] = 0.5f;
    rml_image color = rmlImage(w, h, 3, rgb), albedo = color, normal = color, depth = color;
    rml_image motion = rmlImage(w, h, 2, zeros), output = rmlImage(w, h, 3, result);
    rml_filter denoiser; rmlCreateContext(NULL, &context);
"""
DENOISED = "assert(result[216] > 0.4f && result[216] < 0.6f);"

SCENES = {
    "README.md": [
        Scene(
            "enum { w = 16, h = 8 }; float rgb[w * h * 3];"
            "for (int i = 0; i < w * h * 3; ++i) rgb[i] = i / 3 % 2 ? 0.25f : 0.75f;",
            "assert(rgb[216] > 0 && rgb[216] != 0.75f);",
        )
    ],
    "docs/animation.md": [
        Scene(
            FRAME
            + "rml_filter_options options = {sizeof options}; options.flags = RML_FILTER_WINDOW;"
            "rmlCreateDenoiser(context, &options, &denoiser);"
            "rml_frame next = rmlFrame(&color, &albedo, &normal, NULL);"
            "next.motion = &motion; next.depth = &depth; rml_frame two_before[] = {next, next};",
            DENOISED,
        ),
        Scene(FRAME + "int has_cut = 0;", DENOISED),
    ],
    "docs/api.md": [
        Scene(
            "enum { height = 1, width = 2 }; float pixels[] = {1, 2, 3, 4, 5, 6}, result[24];",
            "assert(size == sizeof result && result[3] == 1 && result[23] == 6);",
        ),
        Scene("", "assert(context != NULL);", on_cuda=True),
        Scene("", "assert(count == 1);"),
        Scene('Load("model.onnx");', "assert(about.opset == 18);"),
        Scene(
            'rml_graph graph; LoadWithTwice("twice.onnx", &graph);'
            "rmlCreateContext(NULL, &context); rmlCreateModelFromGraph(context, graph, &model);"
            'rmlSetModelInput(model, "x", Counting("x"));'
            'rmlSetModelOutput(model, NULL, output = Counting("x")); rmlInfer(model);',
            "assert(Last(output) == 6);",
            is_outside_main=True,
        ),
        Scene(
            BOUND + "rml_profile profile; const char* json;",
            'assert(kernel.bytes == 32 && strstr(json, "Neg"));',
        ),
        Scene('Load("boxes.onnx"); rml_tensor boxes;', "assert(info.rank == 2);"),
        Scene(
            'Load("classifier.onnx"); rmlRequestModelOutput(model, NULL); rmlInfer(model);'
            "rml_tensor maps, map, labels, scores; const char* text;",
            'assert(strcmp(text, "cat") == 0 && ((float*)data)[1] == 1);',
        ),
    ],
    "docs/filters.md": [
        Scene(
            "enum { w = 16, h = 8 }; static float rgba[w * h * 4], albedo_rgb[w * h * 3],"
            "normal_xyz[w * h * 3]; rgba[288] = 9; rgba[291] = 1;"
            "rmlCreateContext(NULL, &context);",
            "assert(rgba[288] < 9 && rgba[291] == 1);",
        ),
        Scene(
            "enum { w = 16, h = 8 }; static float all[w * h * 3], one[w * h * 3], two[w * h * 3];"
            "all[3] = 3; one[3] = 1; two[3] = 2; rml_filter denoiser;"
            "rmlCreateContext(NULL, &context); rmlCreateDenoiser(context, NULL, &denoiser);"
            "rml_image beauty = rmlImage(w, h, 3, all), key = rmlImage(w, h, 3, one),"
            "sky = rmlImage(w, h, 3, two), albedo = key, normal = sky;",
            "assert(all[3] != 3 && one[3] + two[3] < all[3] * 1.001f"
            "&& one[3] + two[3] > all[3] * 0.999f);",
        ),
    ],
    "docs/oidn.md": [
        Scene(
            "enum { w = 16, h = 8 }; static float rgb[w * h * 3], albedo_rgb[w * h * 3],"
            "normal_xyz[w * h * 3]; rgb[216] = 9;",
            "assert(rgb[216] != 9);",
        )
    ],
    "docs/interop.md": [
        Scene(
            BOUND + 'rml_tensor next = Counting("x"); rml_bool finished; rml_status status;',
            "assert(status == RML_OK);" + NEGATED,
        ),
        Scene(
            'Load("decoder.onnx"); rmlRequestModelOutput(model, "y");',
            'rmlInfer(model); rmlGetModelOutput(model, "y", &output);'
            "assert(Last(output) == 767 && size == 768 * sizeof(float));",
        ),
        Scene(
            """
            VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                             .apiVersion = VK_API_VERSION_1_3};
            VkInstanceCreateInfo start = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
            VkInstance instance;
            VkPhysicalDevice physical_device;
            uint32_t count = 1, family = 0;
            float priority = 1;
            vkCreateInstance(&start, NULL, &instance);
            vkEnumeratePhysicalDevices(instance, &count, &physical_device);
            VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueCount = 1, .pQueuePriorities = &priority};
            VkDeviceCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                           .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
            """,
            BOUND + "rmlInfer(model);" + NEGATED,
        ),
        Scene(
            """
            CUcontext primary; CUstream stream; CUgraph graph; CUgraphExec ready;
            cuInit(0); cuDevicePrimaryCtxRetain(&primary, 0); cuCtxPushCurrent(primary);
            cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
            rmlCreateContextFromCudaStream(stream, 0, &context);
            """
            + BOUND,
            "cuGraphInstantiateWithFlags(&ready, graph, 0); cuGraphLaunch(ready, stream);"
            + NEGATED,
            on_cuda=True,
        ),
    ],
}
