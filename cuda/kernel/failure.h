// What the first thread to fail tells the host. Both the simulation and the device compile this.
typedef struct CudaFailure {
    unsigned long long failed;
    int thread[3], block[3]; // From 1.
    long long index, length; // The length is negative unless an index was out of bounds.
    char text[1024];
} CudaFailure;
