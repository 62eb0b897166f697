/* Sharing memory with OpenGL, HIP, CUDA or another Vulkan device on the same card, through file
 * descriptors or Windows' handles. The rules at the top of RadeonML.h and of RadeonML_ext.h hold
 * here too. Open that card with the `uuid` or the `luid` of rml_context_options.
 *
 *   rmlTakeTensors(context, &drawn);                ...waits on the device for the other side
 *   rmlSubmitFilter(denoiser, &frame, NULL);
 *   rmlGiveTensors(context, &denoised);             ...signals it
 *
 * Memory and semaphores are Vulkan's "opaque" kind. A handle that is passed in stays the
 * caller's, and one that is given out is the caller's to close. A context on CUDA can only import.
 * What a device cannot do fails with RML_ERROR_NOT_IMPLEMENTED.
 */
#ifndef RADEONML_EXTERNAL_H_
#define RADEONML_EXTERNAL_H_

#include "RadeonML_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A file descriptor. On Windows it is an NT HANDLE, of Vulkan's kind OPAQUE_WIN32. */
#ifdef _WIN32
typedef void* rml_os_handle;
#else
typedef int rml_os_handle;
#endif

typedef struct _rml_semaphore* rml_semaphore;

typedef enum _rml_semaphore_kind {
  RML_SEMAPHORE_BINARY = 0, /**< Its signal is submitted before the wait for it. */
  RML_SEMAPHORE_TIMELINE = 1
} rml_semaphore_kind;

/** An allocation that is not dedicated to one buffer or image, and a tensor's place in it. */
typedef struct _rml_external_memory {
  size_t struct_size;
  rml_os_handle fd;
  /** Vulkan imports memory as the type that it was allocated with. Without one, the first type that
   *  is local to the device is taken. */
  rml_bool has_vk_memory_type;
  uint32_t vk_memory_type;
  uint64_t size;   /**< Of the whole allocation, exactly as it was made. */
  uint64_t offset; /**< A multiple of 16. */
} rml_external_memory;

/** Tensors in shared memory that pass from one side to the other. */
typedef struct _rml_handover {
  size_t struct_size;
  size_t num_tensors;
  const rml_tensor* tensors;
  rml_semaphore semaphore; /**< May be NULL. */
  uint64_t value;          /**< For a timeline. */
  /** In place of a semaphore, on Vulkan and Linux: a sync file, as EGL's native fences are. It is
   *  read to take, and filled in to give. -1 is one that has signalled. May be NULL. */
  rml_os_handle* sync_file;
} rml_handover;

/** Makes a tensor, as rmlCreateTensorEx does, in memory that the other side has exported.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlImportTensor(rml_context context, const rml_external_memory* memory,
                                         const rml_value_info* info, rml_access_mode mode,
                                         rml_tensor* tensor);

/** Makes one in new memory, and describes that for the other side to import.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlCreateExportedTensor(rml_context context, const rml_value_info* info,
                                                 rml_access_mode mode, rml_external_memory* memory,
                                                 rml_tensor* tensor);

/** Takes up a semaphore that the other side has exported. The caller releases `*semaphore`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlImportSemaphore(rml_context context, rml_semaphore_kind kind,
                                            rml_os_handle fd, rml_semaphore* semaphore);

/** Makes one, unsignalled or at 0, for the other side to import. The caller releases `*semaphore`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlCreateExportedSemaphore(rml_context context, rml_semaphore_kind kind,
                                                    rml_os_handle* fd, rml_semaphore* semaphore);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseSemaphore(rml_semaphore semaphore);

/** Has the context's later runs wait, on the device, until the other side signals, and see what it
 *  wrote to the tensors. With nothing to wait for, that side has finished already. A call that
 *  waits for the device then waits for that signal too. Any thread. */
RML_API_ENTRY rml_status rmlTakeTensors(rml_context context, const rml_handover* handover);

/** Signals the other side when the runs queued so far have finished, and shows it what they wrote
 *  to the tensors. With nothing to signal, it waits for them. Any thread. */
RML_API_ENTRY rml_status rmlGiveTensors(rml_context context, const rml_handover* handover);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_EXTERNAL_H_ */
