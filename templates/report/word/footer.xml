{% from "macros.xml" import field, paragraph %}
<w:ftr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{{ paragraph("Footer", field("PAGE", 1)) }}</w:ftr>
