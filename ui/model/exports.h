#pragma once

#include <QImage>

#include "core/formats/profile_csv.h"
#include "core/run/overlays.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

// Each takes a copy of what it needs, writes in the background, and ends in a message.

void export_all_timings(Workspace& workspace, const QString& path);
// The selected range of the run on show, or else all of it.
void export_timings(Workspace& workspace, const QString& path);
void export_spans(Workspace& workspace, const QString& path);
void export_summary(Workspace& workspace, const QString& path);
void export_trace(Workspace& workspace, const QString& path);
void export_report(Workspace& workspace, const QString& path);

void export_plot(Workspace& workspace, const QString& path, const Plot& plot);

// The stage's own output, for the frame on show.
void export_output(Workspace& workspace, const QString& path, const Operator& kind,
                   const OutputFormat& format);

// As CSV or .npz, by the name's ending.
void export_tracks(Workspace& workspace, const QString& path);
void export_measurements(Workspace& workspace, const QString& path);
void export_queries(Workspace& workspace, const QString& path);
void export_video(Workspace& workspace, const QString& path, const FramePainter& paint);
void export_picture(Workspace& workspace, const QString& path, const QImage& picture);
void export_bytes(Workspace& workspace, const QString& path, const QByteArray& bytes);

}  // namespace phaselens::ui
