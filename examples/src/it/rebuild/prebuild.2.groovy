// Only the weights change, and the README's POM builds again.
def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
sample.writeFactor('src/main/resources/scale.safetensors', 3)
true
