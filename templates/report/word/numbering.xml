<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% for style, format, mark in (("Bibliography", "decimal", "%1."), ("ListBullet", "bullet", "•")) %}
<w:abstractNum w:abstractNumId="{{ loop.index }}"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{{ format }}"/><w:pStyle w:val="{{ style }}"/><w:lvlText w:val="{{ mark }}"/><w:pPr><w:ind w:left="425" w:hanging="425"/></w:pPr></w:lvl></w:abstractNum>
{% endfor %}
{% for id in (1, 2) %}<w:num w:numId="{{ id }}"><w:abstractNumId w:val="{{ id }}"/></w:num>{% endfor %}
</w:numbering>
