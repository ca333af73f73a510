// What it costs to load the libraries of rdma-qosd.
int main() {}
