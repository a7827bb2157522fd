#include "ui/model/chart_file.h"

#include <QBuffer>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "ui/model/exports.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr double kMillimetresPerInch = 25.4;
// Charts are laid out in the pixels of a usual screen, whatever they are painted on.
constexpr int kLayoutDotsPerInch = 96;

QSize to_dots(QSizeF millimetres, int per_inch) {
  return (millimetres * per_inch / kMillimetresPerInch).toSize();
}

void paint_on(QPaintDevice& device, ChartSize size, double scale, const PaintChart& paint) {
  constexpr QMargins kMargins(4, 4, 4, 4);
  const PaperColors on_paper;
  QPainter painter(&device);
  painter.scale(scale, scale);
  QFont font = QGuiApplication::font();
  font.setPixelSize(12);
  font.setHintingPreference(QFont::PreferNoHinting);
  painter.setFont(font);
  const QSize whole = to_dots(size.millimetres, kLayoutDotsPerInch);
  painter.fillRect(QRect(QPoint(), whole + QSize(1, 1)), theme().panel);
  painter.translate(kMargins.left(), kMargins.top());
  paint(painter, whole.shrunkBy(kMargins));
}

QByteArray to_svg(ChartSize size, const PaintChart& paint) {
  QBuffer bytes;
  QSvgGenerator svg;
  svg.setOutputDevice(&bytes);
  svg.setResolution(kLayoutDotsPerInch);
  svg.setSize(to_dots(size.millimetres, kLayoutDotsPerInch));
  svg.setViewBox(QRect(QPoint(), svg.size()));
  svg.setTitle("Chart");
  svg.setDescription("Made by PhaseLens");
  paint_on(svg, size, 1, paint);
  // Whoever opens it may lack the font.
  return bytes.buffer().replace(R"(font-family="Inter")", R"(font-family="Inter, sans-serif")");
}

QByteArray to_pdf(ChartSize size, const PaintChart& paint) {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&bytes);
  pdf.setCreator("PhaseLens");
  pdf.setResolution(kLayoutDotsPerInch);
  pdf.setPageSize(QPageSize(size.millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  paint_on(pdf, size, 1, paint);
  return bytes.data();
}

QImage to_image(ChartSize size, const PaintChart& paint) {
  // With an alpha channel, text gets no coloured fringes.
  QImage image(size.pixels(), QImage::Format_ARGB32_Premultiplied);
  if (image.isNull()) return image;
  image.fill(Qt::white);
  paint_on(image, size, static_cast<double>(size.dots_per_inch) / kLayoutDotsPerInch, paint);
  image.setDotsPerMeterX(qRound(size.dots_per_inch * 1000 / kMillimetresPerInch));
  image.setDotsPerMeterY(image.dotsPerMeterX());
  return image;
}

}  // namespace

QSize ChartSize::pixels() const { return to_dots(millimetres, dots_per_inch); }

void export_chart(Workspace& workspace, const QString& path, ChartSize size, const PaintChart& paint) {
  const QString ending = QFileInfo(path).suffix().toLower();
  if (ending == "svg" || ending == "pdf") {
    export_bytes(workspace, path, ending == "svg" ? to_svg(size, paint) : to_pdf(size, paint));
  } else if (ending != "png") {
    emit workspace.message(Severity::error,
                           path + " was not written: end a chart's name in .svg, .pdf or .png.");
  } else if (const QImage image = to_image(size, paint); !image.isNull()) {
    export_picture(workspace, path, image);
  } else {
    emit workspace.message(Severity::error,
                           path + " was not written: there is no memory for so many pixels.");
  }
}

}  // namespace phaselens::ui
