def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
sample.completePom(new File(readme))
sample.blocks(new File(readme), 'java').each { source ->
  sample.write("src/main/java/demo/${(source =~ /class (\w+)/)[0][1]}.java", source.bytes)
}
true
