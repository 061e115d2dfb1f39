
__kernel void f_kernel_(int height_, int width_, __global char *restrict from_buffer, long from_offset, __global char *restrict to_buffer, long to_offset)
{
    __global const float *from_ = (__global void *)(from_buffer + from_offset);
    __global float *to_ = (__global void *)(to_buffer + to_offset);
    long trips_ = 0 < height_ ? (long)height_ : 0L;
    long trips2_ = 0 < width_ ? (long)width_ : 0L;
    long place_ = (long)((uint)(long)get_global_id(0) % (uint)max(1L, min(trips2_, 4294967295L)));
    long place2_ = (long)((uint)(long)get_global_id(0) / (uint)max(1L, min(trips2_, 4294967295L)));
    long place3_ = (long)((uint)(long)get_global_size(0) % (uint)max(1L, min(trips2_, 4294967295L)));
    long place4_ = (long)((uint)(long)get_global_size(0) / (uint)max(1L, min(trips2_, 4294967295L)));
    for (long at_ = (long)get_global_id(0); at_ < trips_ * trips2_; at_ += (long)get_global_size(0)) {
        int y_ = (int)place2_;
        int x_ = (int)place_;
        place_ = place_ + place3_;
        if (place_ >= trips2_) {
            place_ = place_ - trips2_;
            place2_ = place2_ + 1L;
        }
        place2_ = place2_ + place4_;
        float value_ = from_[(long)y_ * (long)width_ + (long)x_];
        to_[(long)y_ * (long)width_ + (long)x_] = value_ < 0.5f ? value_ * 2.0f : 1.0f;
    }
}
