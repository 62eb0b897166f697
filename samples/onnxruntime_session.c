/* An application of ONNX Runtime's that hands its model to RadeonML.
 *
 *   onnxruntime_session PROVIDER MODEL [INPUT_SIZE]
 *
 * PROVIDER is libonnxruntime_providers_radeonml.so. The model runs once on ONNX Runtime's CPU and
 * once through the provider, on made-up inputs, and the largest difference is printed. Open sizes
 * are INPUT_SIZE, or 1. The model may use com.example.Negate, which this program computes itself.
 */
#include <math.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PORTS = 64, MOST_AXES = 8 };

static const OrtApi* ort;
static OrtAllocator* allocator;

static void Check(OrtStatus* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", ort->GetErrorMessage(status));
  exit(1);
}

static void Require(int holds, const char* message) {
  if (!holds) Check(ort->CreateStatus(ORT_FAIL, message));
}

/* ---- All that RadeonML needs ---------------------------------------------------------------- */

static void UseRadeonMl(OrtEnv* env, const char* library, OrtSessionOptions* options) {
  const OrtEpDevice* const* devices = NULL;
  size_t count = 0;
  size_t first = 0; /* Its first device is its best. */
  Check(ort->RegisterExecutionProviderLibrary(env, "RadeonML", library));
  Check(ort->GetEpDevices(env, &devices, &count));
  while (first < count &&
         strcmp(ort->EpDevice_EpName(devices[first]), "RadeonMLExecutionProvider") != 0)
    ++first;
  Require(first < count, "RadeonML offers no device");
  Check(ort->SessionOptionsAppendExecutionProvider_V2(options, env, &devices[first], 1, NULL, NULL,
                                                      0));
}

/* ---- Tensors -------------------------------------------------------------------------------- */

typedef struct {
  ONNXTensorElementDataType type;
  size_t rank;
  int64_t dims[MOST_AXES];
  size_t count;
} Shape;

static Shape ShapeOf(const OrtTensorTypeAndShapeInfo* info, int64_t open_size) {
  Shape shape = {.count = 1};
  Require(info != NULL, "this sample takes only tensors");
  Check(ort->GetTensorElementType(info, &shape.type));
  Check(ort->GetDimensionsCount(info, &shape.rank));
  Require(shape.rank <= MOST_AXES, "a tensor has too many axes");
  Check(ort->GetDimensions(info, shape.dims, shape.rank));
  for (size_t axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] < 0) shape.dims[axis] = open_size;
    shape.count *= (size_t)shape.dims[axis];
  }
  return shape;
}

static Shape ShapeOfValue(const OrtValue* value) {
  OrtTensorTypeAndShapeInfo* info = NULL;
  Check(ort->GetTensorTypeAndShape(value, &info));
  const Shape shape = ShapeOf(info, 0);
  ort->ReleaseTensorTypeAndShapeInfo(info);
  return shape;
}

/* Floats from 0 to 1, or zeros of any other type. */
static OrtValue* MakeUp(const OrtTypeInfo* declared, int64_t open_size) {
  const OrtTensorTypeAndShapeInfo* info = NULL;
  OrtValue* value = NULL;
  void* data = NULL;
  size_t bytes = 0;
  Check(ort->CastTypeInfoToTensorInfo(declared, &info));
  const Shape shape = ShapeOf(info, open_size);
  Check(ort->CreateTensorAsOrtValue(allocator, shape.dims, shape.rank, shape.type, &value));
  Check(ort->GetTensorSizeInBytes(value, &bytes));
  Check(ort->GetTensorMutableData(value, &data));
  if (bytes > 0) memset(data, 0, bytes);
  for (size_t i = 0; shape.type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT && i < shape.count; ++i) {
    ((float*)data)[i] = (float)(i * 37 % 101) / 101;
  }
  return value;
}

/* Any difference but that of two floats is infinite. */
static double Difference(const OrtValue* a, const OrtValue* b) {
  const Shape shape = ShapeOfValue(a);
  const void* first = NULL;
  const void* second = NULL;
  size_t bytes = 0;
  double most = 0;
  if (ShapeOfValue(b).count != shape.count) return INFINITY;
  Check(ort->GetTensorData(a, &first));
  Check(ort->GetTensorData(b, &second));
  Check(ort->GetTensorSizeInBytes(a, &bytes));
  if (shape.type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
    return bytes == 0 || memcmp(first, second, bytes) == 0 ? 0 : INFINITY;
  for (size_t i = 0; i < shape.count; ++i) {
    const double difference = fabsf(((const float*)first)[i] - ((const float*)second)[i]);
    most = isnan(difference) ? INFINITY : fmax(most, difference);
  }
  return most;
}

/* ---- An operator that only this program has. RadeonML takes the nodes around it. ------------- */

static const char* NegateName(const OrtCustomOp* op) { return (void)op, "Negate"; }
static const char* OnCpu(const OrtCustomOp* op) { return (void)op, NULL; }
static size_t One(const OrtCustomOp* op) { return (void)op, 1; }

static ONNXTensorElementDataType Floats(const OrtCustomOp* op, size_t index) {
  return (void)op, (void)index, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

static void* NoKernel(const OrtCustomOp* op, const OrtApi* api, const OrtKernelInfo* info) {
  return (void)op, (void)api, (void)info, NULL;
}

static void Negate(void* kernel, OrtKernelContext* context) {
  const OrtValue* x = NULL;
  OrtValue* y = NULL;
  const void* from = NULL;
  void* to = NULL;
  (void)kernel;
  Check(ort->KernelContext_GetInput(context, 0, &x));
  const Shape shape = ShapeOfValue(x);
  Check(ort->KernelContext_GetOutput(context, 0, shape.dims, shape.rank, &y));
  Check(ort->GetTensorData(x, &from));
  Check(ort->GetTensorMutableData(y, &to));
  for (size_t i = 0; i < shape.count; ++i) ((float*)to)[i] = -((const float*)from)[i];
}

static OrtCustomOpInputOutputCharacteristic Required(const OrtCustomOp* op, size_t index) {
  return (void)op, (void)index, INPUT_OUTPUT_REQUIRED;
}

static const OrtCustomOp kNegate = {.version = 8,
                                    .GetInputCharacteristic = Required,
                                    .GetOutputCharacteristic = Required,
                                    .GetName = NegateName,
                                    .GetExecutionProviderType = OnCpu,
                                    .GetInputTypeCount = One,
                                    .GetInputType = Floats,
                                    .GetOutputTypeCount = One,
                                    .GetOutputType = Floats,
                                    .CreateKernel = NoKernel,
                                    .KernelCompute = Negate,
                                    .KernelDestroy = free};

/* ---- A run ---------------------------------------------------------------------------------- */

/* Returns the number of outputs. */
static size_t Run(OrtSession* session, int64_t open_size, OrtValue** outputs) {
  char* input_names[MOST_PORTS];
  char* output_names[MOST_PORTS];
  OrtValue* inputs[MOST_PORTS];
  size_t input_count = 0;
  size_t output_count = 0;
  Check(ort->SessionGetInputCount(session, &input_count));
  Check(ort->SessionGetOutputCount(session, &output_count));
  Require(input_count <= MOST_PORTS && output_count <= MOST_PORTS,
          "the model has too many inputs or outputs");
  for (size_t i = 0; i < input_count; ++i) {
    OrtTypeInfo* declared = NULL;
    Check(ort->SessionGetInputName(session, i, allocator, &input_names[i]));
    Check(ort->SessionGetInputTypeInfo(session, i, &declared));
    inputs[i] = MakeUp(declared, open_size);
    ort->ReleaseTypeInfo(declared);
  }
  for (size_t i = 0; i < output_count; ++i)
    Check(ort->SessionGetOutputName(session, i, allocator, &output_names[i]));
  Check(ort->Run(session, NULL, (const char* const*)input_names, (const OrtValue* const*)inputs,
                 input_count, (const char* const*)output_names, output_count, outputs));
  for (size_t i = 0; i < input_count; ++i) {
    allocator->Free(allocator, input_names[i]);
    ort->ReleaseValue(inputs[i]);
  }
  for (size_t i = 0; i < output_count; ++i) allocator->Free(allocator, output_names[i]);
  return output_count;
}

static void PrintProviders(const OrtSession* session) {
  const OrtEpAssignedSubgraph* const* parts = NULL;
  size_t count = 0;
  Check(ort->Session_GetEpGraphAssignmentInfo(session, &parts, &count));
  for (size_t i = 0; i < count; ++i) {
    const char* provider = NULL;
    const OrtEpAssignedNode* const* nodes = NULL;
    size_t node_count = 0;
    Check(ort->EpAssignedSubgraph_GetEpName(parts[i], &provider));
    Check(ort->EpAssignedSubgraph_GetNodes(parts[i], &nodes, &node_count));
    printf("%s: %zu node%s\n", provider, node_count, node_count == 1 ? "" : "s");
  }
}

int main(int argc, char** argv) {
  OrtEnv* env = NULL;
  OrtCustomOpDomain* domain = NULL;
  OrtSessionOptions* options = NULL;
  OrtSession* sessions[2] = {NULL};
  OrtValue* outputs[2][MOST_PORTS] = {{NULL}};
  size_t count = 0;
  double most = 0;
  if (argc != 3 && argc != 4) {
    fputs("Usage: onnxruntime_session PROVIDER MODEL [INPUT_SIZE]\n", stderr);
    return 2;
  }
  ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  if (ort == NULL) return 1;
  Check(ort->CreateEnv(ORT_LOGGING_LEVEL_WARNING, "sample", &env));
  Check(ort->GetAllocatorWithDefaultOptions(&allocator));
  Check(ort->CreateCustomOpDomain("com.example", &domain));
  Check(ort->CustomOpDomain_Add(domain, &kNegate));
  Check(ort->CreateSessionOptions(&options));
  Check(ort->AddCustomOpDomain(options, domain));
  Check(ort->AddSessionConfigEntry(options, "session.record_ep_graph_assignment_info", "1"));

  for (int i = 0; i < 2; ++i) {
    if (i == 1) UseRadeonMl(env, argv[1], options);
    Check(ort->CreateSession(env, argv[2], options, &sessions[i]));
    count = Run(sessions[i], argc == 4 ? strtol(argv[3], NULL, 10) : 1, outputs[i]);
  }
  PrintProviders(sessions[1]);
  for (size_t i = 0; i < count; ++i) most = fmax(most, Difference(outputs[0][i], outputs[1][i]));
  printf("largest difference: %g\n", most);

  for (int i = 0; i < 2; ++i) {
    for (size_t output = 0; output < count; ++output) ort->ReleaseValue(outputs[i][output]);
    ort->ReleaseSession(sessions[i]);
  }
  ort->ReleaseSessionOptions(options);
  ort->ReleaseCustomOpDomain(domain);
  ort->ReleaseEnv(env);
  return 0;
}
