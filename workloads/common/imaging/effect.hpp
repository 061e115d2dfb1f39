// What all effects share: a host application may stop one between two rows.
#pragma once

#include "image.hpp"
#include "pixel.hpp"

#include <atomic>

namespace imaging
{
class Effect
{
  public:
    void stopWhen(const std::atomic<bool> &flag)
    {
        stop_ = &flag;
    }

  protected:
    bool isInterrupted() const
    {
        return stop_ != nullptr && stop_->load();
    }

  private:
    const std::atomic<bool> *stop_ = nullptr;
};
} // namespace imaging
