{# Sizes are in half points, and spaces in twentieths of a point. #}
{% macro style(id, name, layout, type, base="Normal", next="") %}
<w:style w:type="paragraph" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>{% if next %}<w:next w:val="{{ next }}"/>{% endif %}<w:qFormat/><w:pPr>{{ layout|safe }}</w:pPr><w:rPr>{{ type|safe }}</w:rPr></w:style>
{% endmacro %}
{% macro letters(id, name, type) %}
<w:style w:type="character" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:qFormat/><w:rPr>{{ type|safe }}</w:rPr></w:style>
{% endmacro %}
{% set sans = '<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>' %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/><w:sz w:val="24"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
{{ style("BodyText", "Body Text", '<w:spacing w:after="120" w:line="360" w:lineRule="auto"/>', "") }}
{{ style("Title", "Title", '<w:spacing w:after="280"/>', '<w:b/><w:sz w:val="36"/>', next="BodyText") }}
{{ style("Heading1", "heading 1", '<w:keepNext/><w:spacing w:before="320" w:after="120"/><w:outlineLvl w:val="0"/>', '<w:b/><w:sz w:val="28"/>', next="BodyText") }}
{{ style("Heading2", "heading 2", '<w:keepNext/><w:spacing w:before="200" w:after="100"/><w:outlineLvl w:val="1"/>', "<w:b/><w:i/>", next="BodyText") }}
{{ style("Notice", "Notice", '<w:shd w:val="clear" w:color="auto" w:fill="FDF0E4"/><w:spacing w:before="120" w:after="120"/>', '<w:b/><w:color w:val="9A3B00"/>') }}
{{ style("Bibliography", "Bibliography", '<w:numPr><w:numId w:val="1"/></w:numPr><w:spacing w:after="100"/>', "") }}
{{ style("ListBullet", "List Bullet", '<w:numPr><w:numId w:val="2"/></w:numPr><w:spacing w:after="40"/>', "", base="BodyText") }}
{{ style("Caption", "caption", '<w:keepLines/><w:spacing w:before="240" w:after="100"/>', '<w:b/><w:sz w:val="22"/>', next="BodyText") }}
{{ style("Figure", "Figure", '<w:keepNext/><w:spacing w:before="240"/><w:jc w:val="center"/>', "") }}
{{ style("Legend", "Legend", '<w:keepLines/><w:spacing w:before="80" w:after="80"/>', '<w:sz w:val="20"/>') }}
{{ style("TableText", "Table Text", "", sans ~ '<w:sz w:val="18"/>') }}
{{ style("TableHeading", "Table Heading", "", "<w:b/>", base="TableText") }}
{{ style("Header", "header", '<w:jc w:val="center"/>', '<w:b/><w:color w:val="9A3B00"/><w:sz w:val="18"/>') }}
{{ style("Footer", "footer", '<w:jc w:val="center"/>', '<w:sz w:val="20"/>') }}
{{ letters("Strong", "Strong", "<w:b/>") }}
{{ letters("ToFill", "To Fill", '<w:shd w:val="clear" w:color="auto" w:fill="FFF2B3"/>') }}
{{ letters("Detail", "Detail", '<w:color w:val="404040"/><w:sz w:val="16"/>') }}
{{ letters("Subscript", "Subscript", '<w:vertAlign w:val="subscript"/>') }}
<w:style w:type="table" w:styleId="Journal"><w:name w:val="Journal"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="8" w:color="000000"/><w:bottom w:val="single" w:sz="8" w:color="000000"/><w:insideH w:val="single" w:sz="2" w:color="D0D0D0"/></w:tblBorders>
<w:tblCellMar><w:top w:w="40" w:type="dxa"/><w:left w:w="100" w:type="dxa"/><w:bottom w:w="40" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="6" w:color="000000"/></w:tcBorders></w:tcPr></w:tblStylePr>
</w:style>
</w:styles>
