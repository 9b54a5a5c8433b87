{% from "macros.xml" import paragraph %}
<w:hdr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{{ paragraph("Header", subject.alerts|join(" ")) }}</w:hdr>
