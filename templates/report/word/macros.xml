{% macro run(text, style="") %}<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}<w:t xml:space="preserve">{{ text }}</w:t></w:r>{% endmacro %}

{% macro paragraph(style, content, more="") %}<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{{ more|safe }}</w:pPr>{{ content if content is escaped else run(content) }}</w:p>{% endmacro %}

{% macro to_fill(text) %}{{ run("[" ~ text ~ "]", "ToFill") }}{% endmacro %}

{% macro field(code, shown) %}<w:fldSimple w:instr=" {{ code }} ">{{ run(shown) }}</w:fldSimple>{% endmacro %}

{% macro runs(line) %}{% for it in line %}{{ run(it.text, it.style) }}{% endfor %}{% endmacro %}

{# Word renumbers these, and each mention of them, when the authors add their own and update the fields. #}
{% macro caption(kind, number, text, more="") %}
{% set id = number + (1000 if kind == "Figure" else 0) %}
{% set content %}<w:bookmarkStart w:id="{{ id }}" w:name="_Ref{{ kind }}{{ number }}"/>{{ run(kind ~ " ") }}{{ field("SEQ " ~ kind ~ " \\* ARABIC", number) }}<w:bookmarkEnd w:id="{{ id }}"/>{{ run(". " ~ text) }}{% endset %}
{{ paragraph("Caption", content, more) }}
{% endmacro %}

{% macro mention(kind, number) %}{{ field("REF _Ref" ~ kind ~ number ~ " \\h", kind ~ " " ~ number) }}{% endmacro %}

{# A short table stays on one page. A long one repeats its header. #}
{% macro table(it) %}
{% set widths, rows = it.columns.widths, it.table.rows %}
{% set is_short = rows|length <= (6 if it.columns.is_landscape else 14) %}
<w:tbl>
<w:tblPr><w:tblStyle w:val="Journal"/><w:tblW w:w="{{ widths|sum }}" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblLook w:val="0420" w:firstRow="1"/></w:tblPr>
<w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ width }}"/>{% endfor %}</w:tblGrid>
{% for row in rows %}
{% set is_header = loop.first %}
{% set is_kept = is_header or row[0].is_heading or (it.legends if loop.last else is_short) %}
<w:tr><w:trPr><w:cantSplit/>{% if is_header %}<w:tblHeader/>{% endif %}</w:trPr>
{% for cell in row %}
{% set start = row[:loop.index0]|sum("span") %}
<w:tc><w:tcPr><w:tcW w:w="{{ widths[start:start + cell.span]|sum }}" w:type="dxa"/>{% if cell.span > 1 %}<w:gridSpan w:val="{{ cell.span }}"/>{% endif %}{% if is_header %}<w:vAlign w:val="bottom"/>{% endif %}</w:tcPr>
{% for line in cell.lines or [[]] %}
<w:p><w:pPr><w:pStyle w:val="{{ "TableHeading" if is_header or cell.is_heading else "TableText" }}"/>{% if is_kept %}<w:keepNext/>{% endif %}{% if cell.is_indented %}<w:ind w:left="170"/>{% endif %}{% if cell.is_number %}<w:jc w:val="right"/>{% endif %}</w:pPr>{{ runs(line) }}</w:p>
{% endfor %}
</w:tc>
{% endfor %}
</w:tr>
{% endfor %}
</w:tbl>
{% for line in it.legends or [[]] %}{{ paragraph("Legend", runs(line)) }}{% endfor %}
{% endmacro %}

{% macro picture(it, description) %}
<w:r><w:drawing><wp:inline><wp:extent cx="{{ it.extent[0] }}" cy="{{ it.extent[1] }}"/><wp:docPr id="{{ it.number }}" name="Figure {{ it.number }}" descr="{{ description }}"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>
<pic:nvPicPr><pic:cNvPr id="0" name="Figure {{ it.number }}"/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="{{ it.picture }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="{{ it.extent[0] }}" cy="{{ it.extent[1] }}"/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>
{% endmacro %}

{# A4. It describes the pages that end here. #}
{% macro pages(is_landscape=false) %}
{% set margin = 1134 if is_landscape else 1440 %}
<w:sectPr>{% if is_landscape %}<w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/>{% else %}<w:pgSz w:w="11906" w:h="16838"/>{% endif %}
<w:pgMar w:top="{{ margin }}" w:right="{{ margin }}" w:bottom="{{ margin }}" w:left="{{ margin }}" w:header="600" w:footer="600" w:gutter="0"/>
</w:sectPr>
{% endmacro %}
