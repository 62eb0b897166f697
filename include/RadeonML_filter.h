/* Denoising and upscaling of a renderer's frames. The rules at the top of RadeonML.h and of
 * RadeonML_ext.h hold here too.
 *
 *   rmlCreateDenoiser(context, NULL, &denoiser);
 *
 *   rml_image color = rmlImage(w, h, 4, rgba);
 *   rml_image albedo = rmlImage(w, h, 3, albedo_rgb);
 *   rml_image normal = rmlImage(w, h, 3, normal_xyz);
 *   rml_frame frame = rmlFrame(&color, &albedo, &normal, &color);
 *   rmlRunFilter(denoiser, &frame);
 */
#ifndef RADEONML_FILTER_H_
#define RADEONML_FILTER_H_

#include <string.h>

#include "RadeonML_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The limits of every image, an output too. */
#define RML_IMAGE_MAX_SIDE 65536
#define RML_IMAGE_MAX_PIXELS 536870912

/** A network, with all that turns images into its inputs and its output into an image. */
typedef struct _rml_filter* rml_filter;

struct _rml_vk_image;

typedef enum _rml_encoding {
  RML_ENCODING_USUAL = 0, /**< Linear for floats, and sRGB for integers. */
  RML_ENCODING_LINEAR = 1,
  RML_ENCODING_SRGB = 2
} rml_encoding;

/** Pixels in the caller's memory. The channels of one lie side by side; nothing needs alignment,
 *  and no byte between pixels is touched. */
typedef struct _rml_image {
  size_t struct_size;
  uint32_t width;
  uint32_t height;
  uint32_t channels; /**< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA. 0 means 3. */
  /** FLOAT32, which 0 means too, FLOAT16, UINT8 or UINT16. Integers span 0 to 1, or in a normal
   *  -1 to 1. */
  rml_element_type type;
  rml_encoding encoding; /**< Not of alpha, nor of a normal. */
  void* data;            /**< Host memory, or NULL. */
  rml_tensor tensor;     /**< In place of `data`: a tensor of any type and shape, taken as bytes. */
  uint64_t offset;       /**< Bytes from the start of either to the top left pixel. */
  int64_t pixel_stride;  /**< In bytes. 0 means no gaps. */
  int64_t row_stride;    /**< The same. It is negative where the bottom row comes first. */
  /** In place of `data` or `tensor`: see RadeonML_vk.h. */
  const struct _rml_vk_image* vk_image;
} rml_image;

/** Colours lie between 0 and 1 and need no exposure, and unknown .tza weights are for such. */
#define RML_FILTER_LDR 1u
/** The guides have no noise, so the default denoiser keeps all of their detail. */
#define RML_FILTER_CLEAN_GUIDES 2u
/** Denoises the guides first, and then takes them as clean. That is three networks for one. */
#define RML_FILTER_PREFILTER_GUIDES 4u
/** Denoises alpha too, which runs the network a second time. */
#define RML_FILTER_DENOISE_ALPHA 8u
/** Reads and writes pixels as Open Image Denoise does. Negative colour is dropped, +infinity is a
 *  highlight, two channels are (x, y, y), and a given exposure applies to LDR colour too. */
#define RML_FILTER_OIDN_PIXELS 16u
/** For a viewport: each frame is denoised together with those before it, which stay on the device.
 *  That history is dropped by a frame that has `reset`, or another size, format or set of images,
 *  and by a call of rmlRunFilter that fails or is cancelled. */
#define RML_FILTER_HISTORY 32u
/** For final frames: each is denoised together with its `earlier` and `later` ones, and its result
 *  depends on nothing else. */
#define RML_FILTER_WINDOW 64u

/** For `tile_overlap`. */
#define RML_TILE_OVERLAP_NONE 0xFFFFFFFFu

/** Which of the default denoiser's networks to take. */
typedef enum _rml_quality {
  RML_QUALITY_USUAL = 0,    /**< High. */
  RML_QUALITY_FAST = 1,     /**< The small networks, for previews. */
  RML_QUALITY_BALANCED = 2, /**< The base networks. */
  RML_QUALITY_HIGH = 3      /**< The large networks for clean guides and for a guide alone. */
} rml_quality;

/** What the `color` of a denoiser's frames holds. Only colour takes guides. */
typedef enum _rml_content {
  RML_CONTENT_COLOR = 0,
  RML_CONTENT_ALBEDO = 1,
  RML_CONTENT_NORMAL = 2,   /**< From -1 to 1, in the output too. */
  RML_CONTENT_LIGHTMAP = 3, /**< HDR irradiance. */
  /** Directional coefficients, divided by the irradiance: from -1 to 1, in the output too. */
  RML_CONTENT_DIRECTIONAL_LIGHTMAP = 4
} rml_content;

/** How a network takes colour, and gives it. An ONNX file states it with the metadata key
 *  "radeonml.transfer", whose value is the end of a name below, in lower case. */
typedef enum _rml_transfer {
  /** The first that is known: that of the file's metadata, of Intel's weights with the file's hash,
   *  or of the content. Otherwise PU for .tza weights, and TONE_MAP for other models. */
  RML_TRANSFER_USUAL = 0,
  RML_TRANSFER_LINEAR = 1,   /**< Linear light, which is exposed if it is HDR. */
  RML_TRANSFER_SRGB = 2,     /**< LDR only: colour is clamped to 0..1. */
  RML_TRANSFER_TONE_MAP = 3, /**< (x / (1 + x))^(1/2.2) of exposed HDR colour, and sRGB of LDR. */
  RML_TRANSFER_PU = 4,       /**< Open Image Denoise's curve, of exposed colour. */
  RML_TRANSFER_LOG = 5,      /**< ln(1 + x) / ln(65,505) of exposed colour. */
  RML_TRANSFER_SIGNED = 6    /**< x / 2 + 1/2 of a vector from -1 to 1. */
} rml_transfer;

typedef struct _rml_filter_options {
  size_t struct_size;
  /** An ONNX or TensorFlow image-to-image network, or Open Image Denoise's .tza weights. NULL takes
   *  the default model. */
  const rml_char* model;
  /** The most device memory that the filter may hold. A frame that needs more runs in tiles. With
   *  0, tiles take up to 2 GiB or a quarter of the device's memory, whichever is less. */
  uint64_t max_memory_bytes;
  uint64_t flags; /**< Any of RML_FILTER_*. An upscaler takes only RML_FILTER_LDR. */
  /** In place of `model`: the bytes of an ONNX or a .tza file, which are copied. */
  const void* model_data;
  size_t model_size;
  rml_quality quality;
  rml_content content;
  rml_transfer transfer; /**< Of `model` or `model_data`. */
  uint32_t reserved;     /**< 0 */
  /** Runs any model in blended tiles of this side, in pixels of the input: at least 16, and no more
   *  than a model of fixed size takes. With 0, tiles are exact, and as large as memory allows. */
  uint32_t tile_size;
  /** The pixels that neighbouring tiles share, up to half a side. They fade into each other across
   *  the middle half of that. 0 means a quarter of a side, up to 64. */
  uint32_t tile_overlap;
} rml_filter_options;

/** Is told how much of a frame is done: 0 first, and 1 last. Returning RML_FALSE cancels the run.
 *  It runs on the thread of rmlRunFilter, and must not throw or use the filter. */
typedef rml_bool (*rml_progress_callback)(double fraction, void* user_data);

/** In pixels, from the top left. */
typedef struct _rml_region {
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
} rml_region;

/** One more image of a frame's size to filter with it: a light group, a pass, or another view. */
typedef struct _rml_layer {
  size_t struct_size;
  const rml_image* color;
  const rml_image* albedo; /**< If both guides are NULL, it shares those of the frame. */
  const rml_image* normal;
  const rml_image* output;
  /** NULL, or the `color` of the frame or of an earlier layer. Wherever the layers that name it add
   *  up to it, a denoiser makes their outputs add up to its output. */
  const rml_image* part_of;
  /** Tells apart several such sums for one image, as of light groups and of passes. */
  uint64_t sum;
} rml_layer;

typedef struct _rml_frame {
  size_t struct_size;
  const rml_image* color;
  /** The guides, of the colour's size. Each may be NULL unless the model needs it, which the
   *  default ones do not. */
  const rml_image* albedo;
  const rml_image* normal;
  /** `scale` times the colour's size. It may share memory with any of the others. */
  const rml_image* output;
  /** What HDR colour is multiplied by for the network, and divided by afterwards: it should bring
   *  a middle grey to 0.18. With 0, it is measured from the frame. */
  float exposure;
  rml_progress_callback progress; /**< May be NULL. */
  void* user_data;
  /** Only this part of each output is written, with the values that the whole frame would give it.
   *  It is in the colour's pixels. All zeros mean the whole frame. */
  rml_region region;
  size_t num_layers;
  const rml_layer* layers; /**< An array, whose items have one `struct_size`. */

  /* The rest is for RML_FILTER_HISTORY and RML_FILTER_WINDOW, and all of it may be 0. */

  /** Floats, whose first two channels times `motion_scale` lead from each pixel to where it was in
   *  the previous frame: in pixels, x to the right and y down. All layers share it, and `depth`. */
  const rml_image* motion;
  /** Floats, whose first channel is the distance from the camera. A value that is not positive, not
   *  finite or above 60,000 stands for the background. */
  const rml_image* depth;
  float motion_scale[2]; /**< Two zeros mean two ones. */
  rml_bool reset;        /**< For a cut: the history is dropped before this frame. */
  uint32_t reserved;     /**< 0 */
  /** Arrays of the frames before and after this one, the nearest first, with no gaps. They have the
   *  same inputs and layers, in the same formats. Their outputs and other fields are not read. */
  size_t num_earlier;
  const struct _rml_frame* earlier;
  size_t num_later;
  const struct _rml_frame* later;
} rml_frame;

/** Describes float32 pixels in host memory, with no gaps. Set the other fields afterwards. */
static inline rml_image rmlImage(uint32_t width, uint32_t height, uint32_t channels, void* data) {
  rml_image image;
  memset(&image, 0, sizeof image);
  image.struct_size = sizeof image;
  image.width = width;
  image.height = height;
  image.channels = channels;
  image.data = data;
  return image;
}

/** Describes a frame, whose other fields have their defaults. The guides may be NULL. */
static inline rml_frame rmlFrame(const rml_image* color, const rml_image* albedo,
                                 const rml_image* normal, const rml_image* output) {
  rml_frame frame;
  memset(&frame, 0, sizeof frame);
  frame.struct_size = sizeof frame;
  frame.color = color;
  frame.albedo = albedo;
  frame.normal = normal;
  frame.output = output;
  return frame;
}

/** Describes a layer that shares the guides of its frame. `part_of` may be NULL. */
static inline rml_layer rmlLayer(const rml_image* color, const rml_image* output,
                                 const rml_image* part_of) {
  rml_layer layer;
  memset(&layer, 0, sizeof layer);
  layer.struct_size = sizeof layer;
  layer.color = color;
  layer.output = output;
  layer.part_of = part_of;
  return layer;
}

typedef struct _rml_filter_info {
  size_t struct_size;
  uint32_t scale;
  rml_bool takes_albedo;
  rml_bool takes_normal;
  rml_bool guides_are_optional; /**< Whether it also runs without those that it takes. */
  uint32_t overlap;             /**< Pixels that the network reads beyond each side of a tile, or
                                     that blended tiles share. */
  uint32_t alignment;           /**< Tiles start at multiples of it. */
  /** The node that keeps the model from running in exact tiles, and why; empty if none does. */
  const char* untileable;
  uint64_t num_tiles;         /**< Of the last frame. */
  uint64_t device_bytes;      /**< That the last frame needed. */
  rml_bool uses_matrix_units; /**< Whether the last frame's convolutions ran on them. */
  uint32_t reserved;          /**< 0 */
  /** Intel's name for the weights that the last frame's colour took, such as "rt_hdr_alb_nrm".
   *  Empty if they are not Intel's. Before a frame, this struct describes one with both guides. */
  const char* weights;
} rml_filter_info;

/** Loads a filter that keeps a frame's size. By default it chooses among Open Image Denoise's
 *  weights for each frame, which it reads from radeonml/weights/ beside the library. Without them
 *  it fails with RML_ERROR_FILE_NOT_FOUND. `options` may be NULL. The caller releases `*filter`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlCreateDenoiser(rml_context context, const rml_filter_options* options,
                                           rml_filter* filter);

/** Loads one that enlarges it. `options` may be NULL. The caller releases `*filter`. Any thread. */
RML_API_ENTRY rml_status rmlCreateUpscaler(rml_context context, const rml_filter_options* options,
                                           rml_filter* filter);

/** The filter owns the strings, until it is released.
 *  Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlGetFilterInfo(rml_filter filter, rml_filter_info* info);

/** Filters a frame, and returns when the output is written. A value that is NaN or infinite counts
 *  as 0, but for +infinity in float16 colour, which counts as 65,504. A network that gives such a
 *  value fails the run. Alpha is carried over or denoised, and is 1 if the colour has none. A run
 *  that is cancelled or fails leaves the inputs whole, even one that is the output.
 *  Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlRunFilter(rml_filter filter, const rml_frame* frame);

/** Queues a frame whose images are all on the device, as rmlSubmitModel does a run. `progress` is
 *  not called. The host and contexts on an OpenCL queue refuse it. If the frame runs in tiles, the
 *  output may not share memory with an input. `run` may be NULL. The caller releases `*run`.
 *
 *  A frame that runs as one tile reads its tensors in place if their pixels have no gaps and their
 *  offset is a multiple of 16. It writes such an output in place too, unless that overlaps an
 *  input. Other images are copied on the device. After an error the output is unspecified.
 *  Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlSubmitFilter(rml_filter filter, const rml_frame* frame, rml_run* run);

/** Compiles, uploads and allocates for such a frame, and runs nothing. Until the filter is given
 *  another size or format, it then has no need to wait.
 *  Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlPrepareFilter(rml_filter filter, const rml_frame* frame);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseFilter(rml_filter filter);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_FILTER_H_ */
